import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { formatNumber } from '../format.js';

/** As in table.css. The head is as high as a row. */
const ROW_HEIGHT_PX = 40;
const FLEXIBLE_WIDTH_PX = 160;
const PAGE_ROWS = 10;

export interface Column<Row> {
  readonly header: string;
  cell(row: Row): ReactNode;
  /** Columns without one share what is left. */
  readonly widthPx?: number;
  readonly isNumeric?: boolean;
  /** Makes the header a button that sorts. */
  sortBy?(row: Row): string | number;
}

/** A column of whole numbers that sorts. */
export function countColumn<Row>(
  header: string,
  widthPx: number,
  countOf: (row: Row) => number | null | undefined,
): Column<Row> {
  return {
    header,
    widthPx,
    isNumeric: true,
    cell: (row) => formatNumber(countOf(row)),
    sortBy: (row) => countOf(row) ?? -1,
  };
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  /** At a click on the row, or Enter. */
  onOpen?(row: Row): void;
  /** Shown in place of a table with no rows. */
  empty: ReactNode;
}

interface Order {
  readonly header: string;
  readonly isDescending: boolean;
}

/** Draws only the rows in view. Tab stops at one row, and the arrows, Page Up, Page Down, Home and End move among them. */
export function Table<Row>({ empty, ...props }: TableProps<Row>) {
  return props.rows.length === 0 ? empty : <Rows {...props} />;
}

function Rows<Row>({ label, columns, rows: unsorted, keyOf, onOpen }: Omit<TableProps<Row>, 'empty'>) {
  const [order, setOrder] = useState<Order>();
  const sortBy = columns.find(({ header }) => header === order?.header)?.sortBy;
  const rows = useMemo(() => sorted(unsorted, sortBy, order?.isDescending), [unsorted, sortBy, order]);

  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT_PX,
    paddingStart: ROW_HEIGHT_PX,
    scrollPaddingStart: ROW_HEIGHT_PX,
    initialRect: { width: 0, height: innerHeight },
    overscan: PAGE_ROWS,
  });
  const items = virtualizer.getVirtualItems();
  const firstIndex = items[0]?.index ?? 0;
  const endIndex = firstIndex + items.length;

  const [chosenIndex, setChosenIndex] = useState(0);
  const tabIndex = chosenIndex >= firstIndex && chosenIndex < endIndex ? chosenIndex : firstIndex;
  const wantsFocus = useRef(false);
  useLayoutEffect(() => {
    for (const row of scroller.current?.querySelectorAll<HTMLElement>('tbody tr[aria-rowindex]') ?? []) {
      for (const control of row.querySelectorAll<HTMLElement>('a, button')) control.tabIndex = row.tabIndex;
      if (wantsFocus.current && row.tabIndex === 0 && tabIndex === chosenIndex) {
        wantsFocus.current = false;
        row.focus();
      }
    }
  });

  const onKeyDown = (event: KeyboardEvent, index: number, row: Row) => {
    if (event.key === 'Enter' && event.target === event.currentTarget) {
      // Or the same press would also land on whatever opens.
      event.preventDefault();
      onOpen?.(row);
    }
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const target = Math.max(0, Math.min(rows.length - 1, index + step));
    if (target === index) return;
    wantsFocus.current = true;
    setChosenIndex(target);
    virtualizer.scrollToIndex(target);
  };

  const minWidth = columns.reduce((sum, { widthPx = FLEXIBLE_WIDTH_PX }) => sum + widthPx, 0);
  return (
    <div className="table" ref={scroller}>
      <table aria-label={label} aria-rowcount={rows.length + 1} style={{ minWidth }}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <Heading key={column.header} column={column} order={order} onOrder={setOrder} />
            ))}
          </tr>
        </thead>
        <tbody>
          <Gap rowCount={firstIndex} />
          {rows.slice(firstIndex, endIndex).map((row, at) => (
            <tr
              key={keyOf(row)}
              className={onOpen && 'opens'}
              aria-rowindex={firstIndex + at + 2}
              tabIndex={firstIndex + at === tabIndex ? 0 : -1}
              onFocus={() => setChosenIndex(firstIndex + at)}
              onKeyDown={(event) => onKeyDown(event, firstIndex + at, row)}
              onClick={({ target }) => (target as Element).closest('a, button') ?? onOpen?.(row)}
            >
              {columns.map(({ header, cell, isNumeric }) => (
                <td key={header} className={isNumeric ? 'numeric' : undefined}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
          <Gap rowCount={rows.length - endIndex} />
        </tbody>
      </table>
    </div>
  );
}

const STEPS: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE_ROWS,
  PageUp: -PAGE_ROWS,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

/** Takes the room of rows that are not drawn. */
function Gap({ rowCount }: { rowCount: number }) {
  return rowCount > 0 && <tr style={{ height: rowCount * ROW_HEIGHT_PX }} />;
}

interface HeadingProps<Row> {
  column: Column<Row>;
  order: Order | undefined;
  onOrder(order: Order): void;
}

function Heading<Row>({ column, order, onOrder }: HeadingProps<Row>) {
  const { header, widthPx, isNumeric = false, sortBy } = column;
  const own = order?.header === header ? order : undefined;
  return (
    <th
      scope="col"
      className={isNumeric ? 'numeric' : undefined}
      style={{ width: widthPx }}
      aria-sort={own && (own.isDescending ? 'descending' : 'ascending')}
    >
      {sortBy ? (
        <button
          type="button"
          onClick={() => onOrder({ header, isDescending: own ? !own.isDescending : isNumeric })}
        >
          {header}
          {own && (own.isDescending ? <ArrowDown /> : <ArrowUp />)}
        </button>
      ) : (
        header
      )}
    </th>
  );
}

function sorted<Row>(
  rows: readonly Row[],
  sortBy: Column<Row>['sortBy'],
  isDescending = false,
): readonly Row[] {
  if (!sortBy) return rows;
  const direction = isDescending ? -1 : 1;
  return rows.toSorted((a, b) => direction * (Number(sortBy(a) > sortBy(b)) - Number(sortBy(a) < sortBy(b))));
}
