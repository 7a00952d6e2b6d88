// Who is at this page. Only the server knows, since scripts cannot read the cookie.

import { queryOptions, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api, bodyOf } from "../api/client";
import { hasStatus } from "../api/errors";
import { queryClient } from "../api/queryClient";
import type { User } from "../api/types";

export interface Visitor {
  needsAccount: boolean;
  noAccountsYet: boolean;
  user: User | null;
}

const visitorQuery = queryOptions({
  queryKey: ["visitor"],
  queryFn: fetchVisitor,
  staleTime: Infinity,
  refetchOnWindowFocus: ({ state }) => (state.data?.needsAccount ? "always" : false),
});

async function fetchVisitor(): Promise<Visitor> {
  const config = await bodyOf(api.GET("/control-plane/v1/frontend/config"));
  const needsAccount = config.user_auth.enabled;
  const user = needsAccount ? await fetchUser() : null;
  return { needsAccount, noAccountsYet: config.root_bootstrap_required, user };
}

async function fetchUser(): Promise<User | null> {
  try {
    return (await bodyOf(api.GET("/control-plane/v1/frontend/bootstrap"))).current_user;
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

export function useVisitor(): UseQueryResult<Visitor> {
  return useQuery(visitorQuery);
}

// Tabs share the cookie, so a change in one changes them all.
const otherTabs = new BroadcastChannel("visitor");
otherTabs.onmessage = () => void queryClient.invalidateQueries(visitorQuery);

api.use({
  onResponse({ response }) {
    // A fetch under way is left to finish, or its own 401 would restart it for ever.
    if (response.status === 401) void queryClient.invalidateQueries(visitorQuery, { cancelRefetch: false });
  },
});

/** Tells every tab that the cookie has changed, and resolves to the user that it now stands for. */
export async function refreshUser(): Promise<User | null> {
  otherTabs.postMessage(null);
  await queryClient.invalidateQueries(visitorQuery, { throwOnError: true });
  return queryClient.getQueryData(visitorQuery.queryKey)?.user ?? null;
}
