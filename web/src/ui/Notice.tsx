import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { Icon } from "./Icon";
import classes from "./Notice.module.css";

interface Props {
  tone?: "info" | "caution" | "error";
  action?: { label: string; run: () => unknown };
  children: ReactNode;
}

export function Notice({ tone = "info", action, children }: Props): ReactNode {
  return (
    <div className={classes.notice} data-tone={tone} role={tone === "error" ? "alert" : "note"}>
      <Icon name={tone === "info" ? "info" : "alert"} />
      <div className={classes.text}>{children}</div>
      {action && (
        <Button variant="default" size="compact-sm" flex="none" onClick={() => void action.run()}>
          {action.label}
        </Button>
      )}
    </div>
  );
}

export function ErrorNotice({ error, retry }: { error: Error; retry?: () => unknown }): ReactNode {
  return (
    <Notice tone="error" action={retry && { label: "Try again", run: retry }}>
      {error.message}
    </Notice>
  );
}
