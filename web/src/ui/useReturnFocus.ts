import { useEffect } from "react";

/** Gives the focus back to the control that opened this component, or that last changed `subject`, when it closes. */
export function useReturnFocus(subject?: string): void {
  useEffect(() => {
    const opener = document.activeElement;
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }, [subject]);
}
