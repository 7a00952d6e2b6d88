import { Code } from "@mantine/core";
import type { ReactNode } from "react";
import { asSentence } from "../api/errors";

/** A message from the server, which puts commands between backticks. */
export function ServerMessage({ text }: { text: string }): ReactNode {
  return asSentence(text)
    .split(/`([^`]+)`/)
    .map((piece, index) => (index % 2 === 0 ? piece : <Code key={index}>{piece}</Code>));
}
