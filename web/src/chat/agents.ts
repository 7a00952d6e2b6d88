import { useQuery } from "@tanstack/react-query";
import { api, bodyOf } from "../api/client";
import type { Agent } from "../api/types";
import { chatRoute } from "../shell/address";

export const DOCUMENT_AGENT_ID = "fred.github.rag_expert";

export interface AgentChoice {
  agents: Agent[];
  agentId: string;
  /** Undefined until the list has loaded. */
  agent: Agent | undefined;
}

export function useAgentChoice(): AgentChoice {
  const wanted = chatRoute.useSearch({ select: (search) => search.agent });
  const { data: agents = [] } = useQuery({
    queryKey: ["agents"],
    queryFn: () => bodyOf(api.GET("/agents/templates")),
  });
  const find = (id: string | undefined) => agents.find((agent) => agent.template_agent_id === id);
  const agent = find(wanted) ?? find(DOCUMENT_AGENT_ID) ?? agents[0];
  return { agents, agent, agentId: agent?.template_agent_id ?? wanted ?? DOCUMENT_AGENT_ID };
}

export function useLacksChatModel(): boolean {
  const { data } = useQuery({
    queryKey: ["models"],
    queryFn: () => bodyOf(api.GET("/agents/models-catalog")),
  });
  return data?.models.length === 0;
}
