import { Button, Menu, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useRef, useState, type ReactNode } from "react";
import { CHAT_PATH } from "../shell/address";
import { Icon } from "../ui/Icon";
import { ErrorNotice } from "../ui/Notice";
import { ChangePassword } from "./ChangePassword";
import { signOut } from "./requests";
import { refreshUser } from "./visitor";

export function UserMenu({ username }: { username: string }): ReactNode {
  const navigate = useNavigate();
  const button = useRef<HTMLButtonElement>(null);
  const [changingPassword, setChangingPassword] = useState(false);
  const leaving = useMutation({
    async mutationFn() {
      await signOut();
      // The address names this user's chat, which is no place for the next one to start.
      await navigate({ to: CHAT_PATH, params: { sessionId: undefined }, replace: true });
      await refreshUser();
    },
  });

  function closeDialog(): void {
    setChangingPassword(false);
    button.current?.focus();
  }

  return (
    <>
      <Menu
        position="bottom-end"
        width={220}
        shadow="sm"
        returnFocus={!changingPassword}
        onOpen={leaving.reset}
      >
        <Menu.Target>
          <Button
            ref={button}
            variant="subtle"
            color="gray"
            c="dimmed"
            size="xs"
            px={6}
            flex="none"
            aria-label={`Account: ${username}`}
          >
            <Icon name="user" />
            <Text span inherit truncate ms={6} maw={160} lh="md" visibleFrom="xs">
              {username}
            </Text>
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label style={{ overflowWrap: "anywhere" }}>Signed in as {username}</Menu.Label>
          <Menu.Item onClick={() => setChangingPassword(true)}>Change password</Menu.Item>
          <Menu.Item closeMenuOnClick={false} onClick={() => leaving.mutate()}>
            Sign out
          </Menu.Item>
          {leaving.error && <ErrorNotice error={leaving.error} />}
        </Menu.Dropdown>
      </Menu>
      {changingPassword && <ChangePassword username={username} onClose={closeDialog} />}
    </>
  );
}
