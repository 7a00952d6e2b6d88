import type { ReactNode } from "react";
import { ErrorNotice } from "../ui/Notice";
import { AccountPage } from "./AccountPage";
import { useVisitor, type Visitor } from "./visitor";

/** Holds a page back until the server has said who is visiting. */
export function WithVisitor({ children }: { children: (visitor: Visitor) => ReactNode }): ReactNode {
  const { data, error, refetch } = useVisitor();
  if (data) return children(data);
  if (!error) return null;
  return (
    <AccountPage title="Fred could not start">
      <ErrorNotice error={error} retry={refetch} />
    </AccountPage>
  );
}
