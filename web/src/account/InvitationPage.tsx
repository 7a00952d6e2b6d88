import { Text } from "@mantine/core";
import { useLocation, useNavigate } from "@tanstack/react-router";
import { useEffect, useState, type ReactNode } from "react";
import { NotFoundPage } from "../shell/DeadEnds";
import { Notice } from "../ui/Notice";
import { AccountForm, type Fields } from "./AccountForm";
import { AccountPage } from "./AccountPage";
import { NewPasswordInputs, newPasswordOf, UsernameInput } from "./fields";
import { acceptInvitation } from "./requests";
import { startAfresh } from "./startAfresh";
import { WithVisitor } from "./WithVisitor";

interface Credentials {
  username: string;
  password: string;
}

export function InvitationPage(): ReactNode {
  const secret = useSecret();
  return (
    <WithVisitor>
      {({ needsAccount }) => (needsAccount ? <Invitation key={secret} secret={secret} /> : <NotFoundPage />)}
    </WithVisitor>
  );
}

/** Moves the secret out of the address. A link opened over this page changes it without a reload. */
function useSecret(): string {
  const { hash } = useLocation();
  const navigate = useNavigate();
  const [secret, setSecret] = useState(hash);
  if (hash && hash !== secret) setSecret(hash);
  useEffect(() => {
    if (hash) void navigate({ to: ".", replace: true });
  }, [hash, navigate]);
  return secret;
}

function Invitation({ secret }: { secret: string }): ReactNode {
  const [credentials, setCredentials] = useState<Credentials>();
  if (credentials) return <Accepted {...credentials} />;

  async function accept(fields: Fields): Promise<void> {
    const password = newPasswordOf(fields);
    const { username } = await acceptInvitation(secret, password);
    setCredentials({ username, password });
  }

  return (
    <AccountPage title="Choose your password">
      {secret ? (
        <AccountForm action="Set password" submit={accept}>
          <NewPasswordInputs autoFocus />
        </AccountForm>
      ) : (
        <Notice action={{ label: "Sign in", run: () => location.assign("/") }}>
          Open the whole link from your invitation again.
        </Notice>
      )}
    </AccountPage>
  );
}

/** A form, so that a password manager can save the password with the username, which was unknown until now. */
function Accepted({ username, password }: Credentials): ReactNode {
  return (
    <AccountPage title="Your account is ready">
      <Text c="dimmed" ta="center">
        Sign in with this username from now on.
      </Text>
      <AccountForm action="Continue" submit={() => Promise.resolve(startAfresh("/"))}>
        <UsernameInput value={username} readOnly autoFocus />
        <input type="password" name="password" autoComplete="new-password" value={password} readOnly hidden />
      </AccountForm>
    </AccountPage>
  );
}
