import { element } from "../dom.ts";

// The same as --row in the styles.
const ROW_HEIGHT = 24;
const OVERSCAN = 4;

/** Shows any number of rows of one height by building only those in view. */
export class VirtualList<T> {
  readonly node: HTMLElement;
  items: T[] = [];
  private readonly window = element("div", "window");
  private readonly spacer = element("div", "spacer", this.window);

  /** `render` gets the items to build, and those of them that are in view. */
  constructor(
    private readonly head: HTMLElement,
    private readonly render: (items: T[], inView: T[]) => HTMLElement[],
  ) {
    this.node = element("div", "list", head, this.spacer);
    this.node.addEventListener("scroll", () => this.paint(), { passive: true });
    new ResizeObserver(() => this.paint()).observe(this.node);
  }

  get rowsInView(): number {
    return Math.max(1, Math.floor((this.node.clientHeight - this.head.offsetHeight) / ROW_HEIGHT));
  }

  setItems(items: T[]): void {
    this.items = items;
    this.spacer.style.height = `${items.length * ROW_HEIGHT}px`;
    this.node.scrollTop = 0;
    this.paint();
  }

  /** Scrolls as little as it can, but centres an item that is far away. */
  reveal(index: number): void {
    const { rowsInView, node } = this;
    const top = node.scrollTop / ROW_HEIGHT;
    const nearest = Math.min(index, Math.max(top, index - rowsInView + 1));
    node.scrollTop = (Math.abs(nearest - top) > 2 ? index - (rowsInView >> 1) : nearest) * ROW_HEIGHT;
    this.paint();
  }

  paint(): void {
    const top = Math.floor(this.node.scrollTop / ROW_HEIGHT);
    const bottom = top + this.rowsInView + 1;
    const first = Math.max(0, top - OVERSCAN);
    this.window.style.transform = `translateY(${first * ROW_HEIGHT}px)`;
    this.window.replaceChildren(
      ...this.render(this.items.slice(first, bottom + OVERSCAN), this.items.slice(top, bottom)),
    );
  }
}
