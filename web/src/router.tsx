import { createRootRoute, createRoute, createRouter, redirect } from "@tanstack/react-router";
import { AccountGate } from "./account/AccountGate";
import { InvitationPage } from "./account/InvitationPage";
import { CHAT_PATH, parseChatSearch } from "./shell/address";
import { CrashPage, NotFoundPage } from "./shell/DeadEnds";
import { Workspace } from "./shell/Workspace";

const root = createRootRoute();

const home = createRoute({
  getParentRoute: () => root,
  path: "/",
  beforeLoad: () => redirect({ to: CHAT_PATH, replace: true }),
});

const chat = createRoute({
  getParentRoute: () => root,
  path: CHAT_PATH,
  validateSearch: parseChatSearch,
  component: () => (
    <AccountGate>
      <Workspace />
    </AccountGate>
  ),
});

const invitation = createRoute({
  getParentRoute: () => root,
  path: "/invitation",
  component: InvitationPage,
});

export const router = createRouter({
  routeTree: root.addChildren([home, chat, invitation]),
  defaultErrorComponent: CrashPage,
  defaultNotFoundComponent: NotFoundPage,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
