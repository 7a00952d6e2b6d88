import { Button, Modal, Stack, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { AccountForm, type Fields } from "./AccountForm";
import { NewPasswordInputs, newPasswordOf, PasswordInput } from "./fields";
import { changePassword } from "./requests";

export function ChangePassword({ username, onClose }: { username: string; onClose: () => void }): ReactNode {
  const [changed, setChanged] = useState(false);

  async function change(fields: Fields): Promise<void> {
    await changePassword(fields("password"), newPasswordOf(fields));
    setChanged(true);
  }

  return (
    <Modal
      opened
      centered
      size="sm"
      title={<b>Change password</b>}
      closeButtonProps={{ "aria-label": "Close" }}
      onClose={onClose}
    >
      {changed ? (
        <Stack>
          <Text size="sm" role="status">
            Your password is changed.
          </Text>
          <Button autoFocus onClick={onClose}>
            Done
          </Button>
        </Stack>
      ) : (
        <AccountForm action="Change password" submit={change}>
          {/* Tells a password manager which entry to update. */}
          <input name="username" autoComplete="username" value={username} readOnly hidden />
          <PasswordInput label="Current password" data-autofocus />
          <NewPasswordInputs />
        </AccountForm>
      )}
    </Modal>
  );
}
