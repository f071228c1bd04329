import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { stateOf, toTurns } from '../address.js';
import { opensElsewhere } from '../controls.js';
import { usePage } from '../page.js';
import { FONT_FAMILY, FONT_SIZE } from './axes.js';
import { saveSvg } from './save.js';

const STEPS: Partial<Record<string, number>> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

interface FigureProps {
  /** What it shows, in words. */
  label: string;
  /** Of the saved file, without the extension. */
  fileName: string;
  /** Makes the SVG for a width in pixels. A mark with an `href` leads to turns, and needs a `title`. */
  draw: (width: number) => Element;
  /** It is drawn again when one of these changes. */
  inputs: readonly unknown[];
}

/** A plot as wide as its place. It is one stop for the Tab key, and the arrow keys move between its marks. */
export function Figure({ label, fileName, draw, inputs }: FigureProps): VNode {
  const { go } = usePage();
  const frame = useRef<HTMLDivElement>(null);
  const drawn = (width: number): Element => styled(draw(width));

  useLayoutEffect(() => {
    const element = frame.current!;
    let width: number;
    function fit(): void {
      if (element.clientWidth === width) return;
      width = element.clientWidth;
      element.replaceChildren(accessible(drawn(width), label));
    }
    fit();
    // Drawing changes the height, which an observer may not do from within its own call.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => element.isConnected && fit()));
    observer.observe(element);
    return () => observer.disconnect();
  }, inputs);

  function follow(event: MouseEvent): void {
    const link = (event.target as Element).closest<SVGAElement>('a');
    if (!link || opensElsewhere(event)) return;
    event.preventDefault();
    go(toTurns(stateOf(link.href.baseVal)));
  }

  function step(event: KeyboardEvent): void {
    const links = [...frame.current!.querySelectorAll<SVGAElement>('a')];
    const [from, by] = [links.indexOf(event.target as SVGAElement), STEPS[event.key]];
    if (!by || event.altKey) return;
    event.preventDefault();
    const next = links.at((from + by) % links.length)!;
    [links[from].tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }

  return (
    <figure>
      <div ref={frame} onClick={follow} onKeyDown={step} />
      <button class="link" aria-label={`Save as SVG: ${label}`} onClick={() => saveSvg(drawn, fileName)}>
        Save as SVG
      </button>
    </figure>
  );
}

/** Gives the plot its font as attributes, which every program that reads SVG knows. */
function styled(svg: Element): Element {
  svg.querySelector('style')?.remove();
  svg.setAttribute('font-size', String(FONT_SIZE));
  svg.setAttribute('font-family', FONT_FAMILY);
  return svg;
}

function accessible(svg: Element, label: string): Element {
  for (const group of svg.querySelectorAll('g[aria-label]')) group.removeAttribute('aria-label');
  const links = svg.querySelectorAll<SVGAElement>('a');
  links.forEach((link, place) => {
    link.role = 'link';
    link.ariaLabel = link.textContent;
    link.tabIndex = place === 0 ? 0 : -1;
  });
  svg.role = links.length > 0 ? 'group' : 'img';
  svg.ariaLabel = label;
  return svg;
}
