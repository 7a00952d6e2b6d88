import { Box, Center, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import logo from "../ui/logo.svg";

export function AccountPage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w="100%" maw={360}>
        <Box component="img" src={logo} alt="" w={40} h={40} mx="auto" />
        <Title size="h3" ta="center">
          {title}
        </Title>
        {children}
      </Stack>
    </Center>
  );
}
