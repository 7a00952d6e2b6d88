import { useEffect, useState, type ReactNode } from "react";
import { SignInPage } from "./SignInPage";
import { startAfresh } from "./startAfresh";
import type { Visitor } from "./visitor";
import { WithVisitor } from "./WithVisitor";

/** Shows its children, or the sign-in form at the same address. */
export function AccountGate({ children }: { children: ReactNode }): ReactNode {
  return <WithVisitor>{(visitor) => <Gate visitor={visitor}>{children}</Gate>}</WithVisitor>;
}

function Gate({ visitor, children }: { visitor: Visitor; children: ReactNode }): ReactNode {
  const [firstUserId] = useState(visitor.user?.id);
  const userChanged = visitor.user?.id !== firstUserId;

  // The app is gone by the time this runs, so an unfinished upload cannot ask to stay on the page.
  useEffect(() => {
    if (userChanged) startAfresh();
  }, [userChanged]);

  if (userChanged) return null;
  if (visitor.needsAccount && !visitor.user) return <SignInPage noAccountsYet={visitor.noAccountsYet} />;
  return children;
}
