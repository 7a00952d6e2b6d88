import { api, bodyOf } from "../api/client";
import type { User } from "../api/types";
import { refreshUser } from "./visitor";

export async function signIn(username: string, password: string): Promise<void> {
  await api.POST("/control-plane/v1/auth/login", { body: { username, password } });
  if (!(await refreshUser()))
    throw new Error("The browser did not keep Fred's cookie. Allow cookies for this address.");
}

export async function signOut(): Promise<void> {
  await api.POST("/control-plane/v1/auth/logout");
}

export async function changePassword(current_password: string, new_password: string): Promise<void> {
  await api.POST("/control-plane/v1/auth/password", { body: { current_password, new_password } });
}

export async function acceptInvitation(invitation: string, password: string): Promise<User> {
  const user = await bodyOf(
    api.POST("/control-plane/v1/auth/invitation", { body: { invitation, password } }),
  );
  // The link is spent, so no later failure may keep the username from its owner.
  refreshUser().catch(() => undefined);
  return user;
}
