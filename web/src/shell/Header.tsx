import { Box, Button, Group, Title, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { UserMenu } from "../account/UserMenu";
import { useVisitor } from "../account/visitor";
import { deleteConversation } from "../chat/conversation";
import { ConfirmDeletion } from "../ui/ConfirmDeletion";
import { Icon } from "../ui/Icon";
import { IconButton } from "../ui/IconButton";
import logo from "../ui/logo.svg";
import { chatRoute, withPanel } from "./address";

export function Header({ onShowLibrary }: { onShowLibrary?: () => void }): ReactNode {
  const { sessionId } = chatRoute.useParams();
  const navigate = chatRoute.useNavigate();
  const user = useVisitor().data?.user;
  const [deleting, setDeleting] = useState(false);
  const startChat = (replace: boolean) =>
    navigate({ params: { sessionId: undefined }, search: withPanel(), replace });

  return (
    <Group
      component="header"
      h={52}
      px="md"
      gap={6}
      justify="end"
      wrap="nowrap"
      flex="none"
      style={{ borderBottom: "1px solid var(--line)" }}
    >
      <Box component="img" src={logo} alt="" w={26} h={26} visibleFrom="xs" />
      {/* A phone has room for the title or the user menu, not both. */}
      <Title size="h4" ms={4} me="auto" visibleFrom={user ? "xs" : undefined}>
        Fred
      </Title>
      {onShowLibrary && (
        <Button variant="default" size="xs" px="xs" onClick={onShowLibrary}>
          Documents
        </Button>
      )}
      <Button variant="default" size="xs" px="xs" onClick={() => void startChat(false)}>
        <Group gap={4} wrap="nowrap">
          <Icon name="plus" size={14} />
          New chat
        </Group>
      </Button>
      {sessionId && <IconButton icon="trash" label="Delete this chat" onClick={() => setDeleting(true)} />}
      <ThemeSwitch />
      {user && <UserMenu username={user.username} />}
      {sessionId && deleting && (
        <ConfirmDeletion
          title="Delete this chat?"
          remove={() => deleteConversation(sessionId).then(() => startChat(true))}
          onClose={() => setDeleting(false)}
        >
          Its questions and answers will be erased. Your documents stay.
        </ConfirmDeletion>
      )}
    </Group>
  );
}

function ThemeSwitch(): ReactNode {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <IconButton
      icon={other === "dark" ? "moon" : "sun"}
      label={`Use the ${other} theme`}
      onClick={() => setColorScheme(other)}
    />
  );
}
