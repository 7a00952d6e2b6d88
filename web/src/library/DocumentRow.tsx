import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { LibraryDocument } from "../api/types";
import { CHAT_PATH, withPanel } from "../shell/address";
import { countOf, formatSize, joinFacts } from "../ui/format";
import { Icon, type IconName } from "../ui/Icon";
import { IconButton } from "../ui/IconButton";
import { ServerMessage } from "../ui/ServerMessage";
import classes from "./Library.module.css";

const STATES: Record<LibraryDocument["processing"]["state"], { label: string; icon: IconName }> = {
  queued: { label: "Reading", icon: "clock" },
  searchable: { label: "Searchable by keyword", icon: "file" },
  ready: { label: "Ready", icon: "file" },
  failed: { label: "Failed", icon: "alert" },
};

interface Props {
  document: LibraryDocument;
  onOpen?: () => void;
  onDelete: () => void;
}

export function DocumentRow({ document, onOpen, onDelete }: Props): ReactNode {
  const { identity, file, path, processing } = document;
  const { state, error, warnings } = processing;
  const folder = path.slice(0, Math.max(path.lastIndexOf("/"), 0));

  return (
    <div className={classes.row} data-state={state}>
      <Link
        from={CHAT_PATH}
        search={withPanel({ document: identity.document_uid })}
        className={classes.open}
        title={path}
        onClick={onOpen}
      >
        <span className={classes.symbol}>
          <Icon name={STATES[state].icon} />
        </span>
        <span className={classes.name}>{identity.document_name}</span>
        <span className={classes.facts}>
          {joinFacts(STATES[state].label, formatSize(file.file_size_bytes), folder)}
        </span>
        {error && (
          <span className={classes.failure}>
            <ServerMessage text={error} />
          </span>
        )}
        {warnings[0] && (
          <span className={classes.warning}>
            {warnings.length > 1 && `${countOf(warnings.length, "warning")}. `}
            <ServerMessage text={warnings[0]} />
          </span>
        )}
      </Link>
      <IconButton className={classes.delete} icon="trash" label={`Delete ${path}`} onClick={onDelete} />
    </div>
  );
}
