import { api, useChange } from '../api.js';
import { Field, submitted } from '../components/form.js';
import { Brand } from '../components/shell.js';
import { ErrorNotice } from '../components/states.js';

export function Login() {
  const login = useChange((json: { user: string; password: string }) => api.login.$post({ json }));
  return (
    <main className="login">
      <Brand />
      <form
        className="card form"
        onSubmit={submitted((field) => login.mutate({ user: field('user'), password: field('password') }))}
      >
        <header>
          <h1>Log in</h1>
          <p className="muted">As a user of this cluster. The console acts with that user's rights.</p>
        </header>
        <Field label="User" name="user" autoComplete="username" required autoFocus />
        <Field label="Password" name="password" type="password" autoComplete="current-password" required />
        <ErrorNotice error={login.error} />
        <button type="submit" className="button primary" aria-busy={login.isPending}>
          Log in
        </button>
      </form>
    </main>
  );
}
