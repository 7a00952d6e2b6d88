import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const server = process.env.FRED_URL ?? "http://127.0.0.1:8105";

export default defineConfig({
  plugins: [react()],
  build: {
    // About 250 kB once compressed, which is the budget for the first screen.
    chunkSizeWarningLimit: 800,
    rolldownOptions: { input: ["index.html", "docs.html"] },
    // A shared chunk for it would cost the app one more request.
    modulePreload: { polyfill: false },
  },
  server: {
    proxy: {
      "^/(agents|knowledge-flow|control-plane|v1|health|metrics|openapi.json)(/|$)": {
        target: server,
        changeOrigin: true,
        configure(proxy) {
          // Fred refuses a foreign Origin. Only the app's own is rewritten, so other sites stay refused.
          proxy.on("proxyReq", (outgoing, { headers }) => {
            if (headers.origin === `http://${headers.host}`) outgoing.setHeader("origin", server);
          });
        },
      },
    },
  },
  test: { include: ["src/**/*.test.ts"] },
});
