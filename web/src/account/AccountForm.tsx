import { Button, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ErrorNotice } from "../ui/Notice";

/** Gives the value of the input with this name. */
export type Fields = (name: string) => string;

interface Props {
  action: string;
  submit: (fields: Fields) => Promise<unknown>;
  children: ReactNode;
}

/** Inputs are read on submission, since a password manager may fill them without an event. */
export function AccountForm({ action, submit, children }: Props): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (form: FormData) => submit((name) => form.get(name) as string),
    // The cache would otherwise keep the password for minutes.
    gcTime: 0,
  });
  return (
    <form
      method="post"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(new FormData(event.currentTarget));
      }}
    >
      <Stack>
        {children}
        {error && <ErrorNotice error={error} />}
        {/* Not `loading`, which disables the button and so drops the keyboard's focus. */}
        <Button type="submit" aria-disabled={isPending} opacity={isPending ? 0.6 : 1}>
          {action}
        </Button>
      </Stack>
    </form>
  );
}
