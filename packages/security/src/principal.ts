/** Who is at the other end of a connection or a call. */
export type Principal =
  /** Authentication is off, so all is allowed. */
  | { readonly kind: 'anyone' }
  /** A broker or a controller, known by its certificate. */
  | { readonly kind: 'service' }
  | UserPrincipal;

export interface UserPrincipal {
  readonly kind: 'user';
  readonly name: string;
  /** Tells this user from a later one of the same name. */
  readonly id: string;
}

export const ANYONE: Principal = { kind: 'anyone' };
export const SERVICE: Principal = { kind: 'service' };
