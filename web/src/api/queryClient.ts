import { QueryClient } from "@tanstack/react-query";

// A server on this machine or this network answers even when the browser believes it is offline.
const networkMode = "always";

export const queryClient = new QueryClient({
  defaultOptions: {
    // Failures show at once; polling and the "Try again" buttons do the retrying.
    queries: { networkMode, retry: false },
    mutations: { networkMode },
  },
});
