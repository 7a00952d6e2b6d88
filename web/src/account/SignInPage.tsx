import { Code } from "@mantine/core";
import type { ReactNode } from "react";
import { Notice } from "../ui/Notice";
import { AccountForm } from "./AccountForm";
import { AccountPage } from "./AccountPage";
import { PasswordInput, UsernameInput } from "./fields";
import { signIn } from "./requests";

export function SignInPage({ noAccountsYet }: { noAccountsYet: boolean }): ReactNode {
  return (
    <AccountPage title="Sign in to Fred">
      {noAccountsYet && (
        <Notice>
          There is no account yet. Run <Code style={{ whiteSpace: "nowrap" }}>fred user add NAME</Code> on the
          server, and open the link that it prints.
        </Notice>
      )}
      <AccountForm
        action="Sign in"
        submit={(fields) => signIn(fields("username").trim(), fields("password"))}
      >
        <UsernameInput autoFocus />
        <PasswordInput label="Password" />
      </AccountForm>
    </AccountPage>
  );
}
