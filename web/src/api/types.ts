import type { components } from "./schema.gen";

type Schemas = components["schemas"];

export type Agent = Schemas["TemplateSummary"];
export type ChatMessage = Schemas["ChatMessage"];
export type ExecuteRequest = Schemas["ExecuteRequest"];
export type LibraryDocument = Schemas["Document"];
export type LibraryStatus = Schemas["LibraryStatus"];
export type Pause = Schemas["HumanInputRequest"];
export type Source = Schemas["VectorSearchHit"];
export type TurnEvent = Schemas["Event"];
export type UploadEvent = Schemas["UploadEvent"];
export type User = Schemas["User"];
