// Inputs with the names and hints that password managers look for.

import { TextInput, type TextInputProps } from "@mantine/core";
import type { ReactNode } from "react";
import type { Fields } from "./AccountForm";

// A hint for people and password generators. The server checks the length.
const MIN_PASSWORD_LENGTH = 12;

export function UsernameInput(props: TextInputProps): ReactNode {
  return (
    <TextInput
      label="Username"
      name="username"
      autoComplete="username"
      autoCapitalize="none"
      spellCheck={false}
      required
      withAsterisk={false}
      {...props}
    />
  );
}

export function PasswordInput(props: TextInputProps): ReactNode {
  return (
    <TextInput
      type="password"
      name="password"
      autoComplete="current-password"
      required
      withAsterisk={false}
      {...props}
    />
  );
}

export function NewPasswordInputs({ autoFocus }: { autoFocus?: boolean }): ReactNode {
  return (
    <>
      <PasswordInput
        label="New password"
        description={`At least ${MIN_PASSWORD_LENGTH} characters.`}
        name="new-password"
        autoComplete="new-password"
        minLength={MIN_PASSWORD_LENGTH}
        autoFocus={autoFocus}
      />
      <PasswordInput label="Repeat the new password" name="repeated-password" autoComplete="new-password" />
    </>
  );
}

/** Reads `NewPasswordInputs`, and throws if the two differ. */
export function newPasswordOf(fields: Fields): string {
  const password = fields("new-password");
  if (password !== fields("repeated-password")) throw new Error("The new passwords differ. Type them again.");
  return password;
}
