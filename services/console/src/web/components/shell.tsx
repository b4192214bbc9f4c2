import {
  ArrowLeftRight,
  Gauge,
  Layers,
  LogOut,
  type LucideIcon,
  MailWarning,
  Moon,
  Server,
  Sun,
  Users,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { api, useChange } from '../api.js';
import { chooseTheme, useTheme } from '../theme.js';

const SECTIONS: readonly { href: string; label: string; Icon: LucideIcon }[] = [
  { href: '/', label: 'Overview', Icon: Gauge },
  { href: '/brokers', label: 'Brokers', Icon: Server },
  { href: '/topics', label: 'Topics', Icon: Layers },
  { href: '/groups', label: 'Groups', Icon: Users },
  { href: '/dead-letters', label: 'Dead letters', Icon: MailWarning },
  { href: '/reassignments', label: 'Reassignments', Icon: ArrowLeftRight },
];

export function Brand() {
  return (
    <div className="brand">
      <img src="/icon.svg" alt="" width={26} height={26} />
      Tailrace
    </div>
  );
}

export function Shell({ user, children }: { user: string | null; children: ReactNode }) {
  const [location] = useLocation();
  const section = `/${location.split('/')[1]}`;
  const isDark = useTheme() === 'dark';
  const logOut = useChange(() => api.login.$delete());
  return (
    <div className="shell">
      <header className="sidebar">
        <a className="skip button" href="#content">
          Skip to content
        </a>
        <Brand />
        <nav aria-label="Sections">
          {SECTIONS.map(({ href, label, Icon }) => (
            <Link key={href} href={href} aria-current={href === section ? 'page' : undefined}>
              <Icon /> {label}
            </Link>
          ))}
        </nav>
        <div className="account">
          <button type="button" onClick={() => chooseTheme(isDark ? 'light' : 'dark')}>
            {isDark ? <Sun /> : <Moon />} <span>{isDark ? 'Light theme' : 'Dark theme'}</span>
          </button>
          {user !== null && (
            <button type="button" onClick={() => logOut.mutate()}>
              <LogOut /> <span>Log out {user}</span>
            </button>
          )}
        </div>
      </header>
      <main id="content" tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}
