import { ChevronLeft } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Link, useLocation } from 'wouter';

export type Tone = 'neutral' | 'good' | 'warning' | 'bad' | 'info';

interface PageProps {
  title: string;
  /** The list that this page is an item of. */
  parent?: { href: string; label: string };
  /** Beside the title. */
  badge?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badge, description, actions, children }: PageProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · Tailrace`;
    // As after a page load, the keyboard and a screen reader start from the top.
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [title]);
  return (
    <div className="page">
      <header className="page-header">
        <div>
          {parent && (
            <Link className="parent" href={parent.href}>
              <ChevronLeft /> {parent.label}
            </Link>
          )}
          <div className="row">
            <h1 ref={heading} tabIndex={-1}>
              {title}
            </h1>
            {badge}
          </div>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

/** Links to the views of one thing. */
export function Tabs({ tabs }: { tabs: readonly { href: string; label: string }[] }) {
  const [location] = useLocation();
  return (
    <nav className="tabs" aria-label="Views">
      {tabs.map(({ href, label }) => (
        <Link key={href} href={href} aria-current={href === location ? 'page' : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}

/** A table or a state inside it reaches its edges. Other content goes in a `card-body`. */
export function Card({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header className="card-header">
        <h2 id={id}>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export function Stats({ children }: { children: ReactNode }) {
  return <dl className="stats">{children}</dl>;
}

interface StatProps {
  label: string;
  value: ReactNode;
  note?: ReactNode;
  tone?: Tone;
}

export function Stat({ label, value, note, tone = 'neutral' }: StatProps) {
  return (
    <div className={`stat ${tone}`}>
      <dt>{label}</dt>
      <dd className="stat-value">{value}</dd>
      {note && <dd className="stat-note">{note}</dd>}
    </div>
  );
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}
