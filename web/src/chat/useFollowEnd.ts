import { useCallback, type RefCallback } from "react";

const NEAR_END_PX = 40;

/**
 * A ref for a scroller, which then keeps the end of its only child in view as that grows, unless the reader
 * has scrolled up. A change of `restartKey` goes back to the end.
 */
export function useFollowEnd(restartKey: string): RefCallback<HTMLElement> {
  return useCallback(
    (scroller: HTMLElement) => {
      let following = true;
      let lastTop = 0;
      let lastWidth = scroller.clientWidth;

      function onScroll(): void {
        const { scrollTop, scrollHeight, clientHeight } = scroller;
        const nearEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
        following = nearEnd || (following && scrollTop >= lastTop);
        lastTop = scrollTop;
      }

      const growth = new ResizeObserver(() => {
        // Text that only wraps anew, as when the viewer opens, must not move the citation just clicked.
        if (following && scroller.clientWidth === lastWidth) scroller.scrollTop = scroller.scrollHeight;
        lastWidth = scroller.clientWidth;
      });
      if (scroller.firstElementChild) growth.observe(scroller.firstElementChild);
      scroller.addEventListener("scroll", onScroll);
      return () => {
        growth.disconnect();
        scroller.removeEventListener("scroll", onScroll);
      };
    },
    // eslint-disable-next-line react-hooks/exhaustive-deps -- a new callback is what restarts the following
    [restartKey],
  );
}
