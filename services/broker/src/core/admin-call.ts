import type { AdminServiceDefinition, MessageOf } from '@tailrace/rpc';

type Methods = (typeof AdminServiceDefinition)['methods'];

export type AdminMethod =
  | 'createTopic'
  | 'alterTopic'
  | 'deleteTopic'
  | 'deleteRecords'
  | 'abortHangingTransactions'
  | 'alterUser'
  | 'listUsers'
  | 'createAcls'
  | 'deleteAcls'
  | 'listAcls'
  | 'alterQuotas'
  | 'listQuotas';
export type AdminRequest<Method extends AdminMethod> = MessageOf<Methods[Method]['requestType']>;
export type AdminResponse<Method extends AdminMethod> = MessageOf<Methods[Method]['responseType']>;

export interface AdminTerms {
  readonly timeoutMs: number;
  /** The user whose rights the controller is to check. Without one, the call has all of a broker's. */
  readonly onBehalfOf: string | undefined;
}

/** One attempt at a call of the controller's Admin API. Only plain data goes in, since it can cross to another thread. */
export type CallAdmin = <Method extends AdminMethod>(
  method: Method,
  request: AdminRequest<Method>,
  terms: AdminTerms,
) => Promise<AdminResponse<Method>>;
