import { ActionIcon } from "@mantine/core";
import type { ReactNode } from "react";
import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  label: string;
  onClick: () => void;
  className?: string;
}

export function IconButton({ icon, label, ...button }: Props): ReactNode {
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      c="dimmed"
      size={32}
      aria-label={label}
      title={label}
      {...button}
    >
      <Icon name={icon} />
    </ActionIcon>
  );
}
