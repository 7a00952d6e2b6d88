import { Button, Stack, Text, Title } from "@mantine/core";
import type { ErrorComponentProps } from "@tanstack/react-router";
import type { ReactNode } from "react";

export function NotFoundPage(): ReactNode {
  return <DeadEnd title="There is no such page">Check the address, or start again.</DeadEnd>;
}

export function CrashPage({ error }: ErrorComponentProps): ReactNode {
  return (
    <DeadEnd title="This page stopped working">
      Your documents and chats are safe on the server. Reload, or start again. ({String(error)})
    </DeadEnd>
  );
}

function DeadEnd({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Stack component="main" h="100dvh" p="xl" align="center" justify="center" ta="center">
      <Title size="h3">{title}</Title>
      <Text c="dimmed">{children}</Text>
      <Button component="a" href="/">
        Start a new chat
      </Button>
    </Stack>
  );
}
