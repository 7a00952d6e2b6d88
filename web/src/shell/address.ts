// What the address holds, so that a reload or a shared link shows the same view.

import { getRouteApi } from "@tanstack/react-router";

/** A chat gets its session id with its first question. */
export const CHAT_PATH = "/chat/{-$sessionId}";

export const chatRoute = getRouteApi(CHAT_PATH);

/** What the side panel shows: a whole document, or source `source` of turn `turn`, both counted from 1. */
interface PanelSearch {
  document?: string;
  turn?: number;
  source?: number;
}

export interface ChatSearch extends PanelSearch {
  agent?: string;
}

export function parseChatSearch(search: Record<string, unknown>): ChatSearch {
  return {
    agent: asText(search.agent),
    document: asText(search.document),
    turn: asOrdinal(search.turn),
    source: asOrdinal(search.source),
  };
}

/** The search update that shows `panel` in the side panel, or closes it. */
export function withPanel(panel: PanelSearch = {}): (search: ChatSearch) => ChatSearch {
  return ({ agent }) => ({ agent, ...panel });
}

function asText(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function asOrdinal(value: unknown): number | undefined {
  return typeof value === "number" && Number.isInteger(value) && value > 0 ? value : undefined;
}
