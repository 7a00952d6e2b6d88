import { Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { AddButtons } from "../library/AddButtons";
import { useLibraryStatus } from "../library/queries";
import { DOCUMENT_AGENT_ID, useAgentChoice } from "./agents";

export function Welcome(): ReactNode {
  const { agent, agentId } = useAgentChoice();
  const { data: status } = useLibraryStatus();
  if (!status || !agent) return null;

  if (agentId !== DOCUMENT_AGENT_ID) return <Greeting title={agent.title} text={agent.description} />;
  if (status.documents.total > 0) {
    return (
      <Greeting
        title="What would you like to know?"
        text="Fred answers from your documents. Each citation opens the passage that it rests on."
      />
    );
  }
  return (
    <Greeting
      title="Start with your documents"
      text="Drop files or a folder anywhere on this page. Then ask a question, and Fred answers with citations that you can check."
    >
      <AddButtons prominent />
    </Greeting>
  );
}

function Greeting({
  title,
  text,
  children,
}: {
  title: string;
  text: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <Stack m="auto" maw={440} align="center" ta="center" gap="sm">
      <Title order={2}>{title}</Title>
      <Text c="dimmed" mb="xs" style={{ textWrap: "balance" }}>
        {text}
      </Text>
      {children}
    </Stack>
  );
}
