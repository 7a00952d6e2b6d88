// The three panes: documents, chat and viewer. On a narrow screen the outer two become drawers.

import { Drawer } from "@mantine/core";
import { useDisclosure, useMediaQuery } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Chat } from "../chat/Chat";
import { DropTarget } from "../library/DropTarget";
import { Library } from "../library/Library";
import { UploadsProvider } from "../library/UploadsProvider";
import { Viewer } from "../viewer/Viewer";
import { chatRoute, withPanel } from "./address";
import { Header } from "./Header";
import classes from "./Workspace.module.css";

export function Workspace(): ReactNode {
  const { document, turn, source } = chatRoute.useSearch();
  const navigate = chatRoute.useNavigate();
  const [libraryOpened, libraryDrawer] = useDisclosure();
  const fitsTwoPanes = useMinWidth("56em");
  const fitsThreePanes = useMinWidth("78em");

  const viewing = Boolean(document ?? (turn && source));
  const libraryDocked = viewing ? fitsThreePanes : fitsTwoPanes;
  const closeViewer = () => void navigate({ search: withPanel() });
  const showLibrary = libraryDocked ? undefined : libraryDrawer.open;

  return (
    <UploadsProvider onAdd={showLibrary}>
      <div className={classes.workspace}>
        <Header onShowLibrary={showLibrary} />
        <div className={classes.panes}>
          <Chat />
          {fitsTwoPanes ? (
            viewing && <Viewer className={classes.viewer} onClose={closeViewer} />
          ) : (
            <PaneDrawer label="Document viewer" size="100%" opened={viewing} onClose={closeViewer}>
              <Viewer className={classes.drawerPane} onClose={closeViewer} />
            </PaneDrawer>
          )}
          {/* Last in tab order, or thousands of rows would stand between the keyboard and the chat. */}
          {libraryDocked ? (
            <Library className={classes.library} />
          ) : (
            <PaneDrawer label="Documents" size={360} opened={libraryOpened} onClose={libraryDrawer.close}>
              <Library className={classes.drawerPane} onClose={libraryDrawer.close} />
            </PaneDrawer>
          )}
        </div>
      </div>
      <DropTarget />
    </UploadsProvider>
  );
}

function useMinWidth(width: string): boolean {
  return useMediaQuery(`(min-width: ${width})`, false, { getInitialValueInEffect: false });
}

interface PaneDrawerProps {
  label: string;
  size: number | string;
  opened: boolean;
  onClose: () => void;
  children: ReactNode;
}

function PaneDrawer({ label, children, ...drawer }: PaneDrawerProps): ReactNode {
  return (
    <Drawer.Root {...drawer} transitionProps={{ duration: 150, exitDuration: 0 }}>
      <Drawer.Overlay backgroundOpacity={0.35} />
      <Drawer.Content aria-label={label}>{children}</Drawer.Content>
    </Drawer.Root>
  );
}
