import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 7,
  defaultRadius: "md",
  respectReducedMotion: true,
  fontFamily: 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif',
  headings: { fontWeight: "600" },
});

/** The app's own colours. Mantine's dimmed and error text are replaced by shades with a contrast of 4.5 or more. */
export const colours: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-text": "#1b1d22",
    "--mantine-color-dimmed": "#626974",
    "--mantine-color-placeholder": "#6f7682",
    "--mantine-color-error": "#c92a2a",
    "--surface": "#f8f9fb",
    "--surface-raised": "#eef0f4",
    "--line": "#e2e5ea",
    "--caution": "#9a5b00",
    "--highlight": "#fff0b0",
  },
  dark: {
    "--mantine-color-body": "#1e1f23",
    "--mantine-color-text": "#e3e4e8",
    "--mantine-color-dimmed": "#a0a4ad",
    "--mantine-color-placeholder": "#8d919a",
    "--mantine-color-error": "#ff8787",
    "--surface": "#18191c",
    "--surface-raised": "#2b2d33",
    "--line": "#33353c",
    "--caution": "#fcc419",
    "--highlight": "#50451a",
  },
});
