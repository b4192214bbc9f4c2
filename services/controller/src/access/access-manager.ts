import { randomId } from '@tailrace/platform';
import type {
  AlterQuotasRequest,
  AlterQuotasResponse,
  AlterUserRequest,
  AlterUserResponse,
  CreateAclsRequest,
  CreateAclsResponse,
  CreateUserRequest,
  CreateUserResponse,
  DeleteAclsRequest,
  DeleteAclsResponse,
  DeleteUserRequest,
  DeleteUserResponse,
  ListAclsRequest,
  ListAclsResponse,
  ListQuotasResponse,
  ListUsersRequest,
  ListUsersResponse,
  ScramCredential,
  ScramMechanism,
} from '@tailrace/rpc';
import {
  type AccessView,
  checkPassword,
  checkUserName,
  DEFAULT_SERVICE_NAME,
  deriveCredential,
  SCRAM_MECHANISMS,
} from '@tailrace/security';
import type { BrokerManager } from '../brokers/broker-manager.js';
import type { ControllerOptions } from '../controller-options.js';
import type { Decision, MetadataWriter, SubmitOptions } from '../metadata/metadata-writer.js';
import { byName } from '../orders.js';
import { checkRequestId } from '../request-id.js';
import { checkAcl, checkCredentials, checkItemCount, checkQuotaChange, invalid } from './access-fields.js';
import { decideAclCreation, decideAclDeletion, matching } from './acl-decisions.js';
import { decideQuotas, quotasInOrder } from './quota-decisions.js';
import {
  decideFirstUser,
  decideUserAlteration,
  decideUserCreation,
  decideUserDeletion,
  newUserId,
  summaryOf,
} from './user-decisions.js';

function serviceNameOf({ security }: ControllerOptions): string {
  return security?.serviceName ?? DEFAULT_SERVICE_NAME;
}

export function checkFirstUser(options: ControllerOptions): void {
  if (!options.firstUser) return;
  checkUserName(options.firstUser.name, serviceNameOf(options));
  checkPassword(options.firstUser.password);
}

/**
 * The active controller's changes to users, ACLs and quotas. Each returns when every live broker has applied it. Those
 * that can take access away work on a full disk too.
 */
export class AccessManager {
  readonly #options: ControllerOptions;
  readonly #serviceName: string;
  readonly #access: AccessView;
  readonly #writer: MetadataWriter;
  readonly #brokers: BrokerManager;

  constructor(
    options: ControllerOptions,
    access: AccessView,
    writer: MetadataWriter,
    brokers: BrokerManager,
  ) {
    this.#options = options;
    this.#serviceName = serviceNameOf(options);
    this.#access = access;
    this.#writer = writer;
    this.#brokers = brokers;
  }

  /** Also while the cluster waits for recovery, which takes a user to ask for it. */
  async ensureFirstUser(signal: AbortSignal): Promise<void> {
    const { firstUser, platform, logger } = this.#options;
    if (!firstUser || this.#access.users.size > 0) return;
    const { name, password } = firstUser;
    const user = { name, id: newUserId(platform.random), credentials: await this.#derive(password) };
    const options = { essential: true, recovering: true, signal };
    if (await this.#writer.submit(() => this.#withDecoySecret(decideFirstUser(this.#access, user)), options))
      logger.info({ user: name }, 'Created the first user, with every right');
  }

  async createUser(request: CreateUserRequest, signal: AbortSignal): Promise<CreateUserResponse> {
    const { name, requestId } = request;
    checkRequestId(requestId);
    const credentials = await this.#credentialsOf(request, []);
    const user = { name, id: newUserId(this.#options.platform.random, requestId), credentials };
    return this.#change(() => decideUserCreation(this.#access, user, request), { essential: false, signal });
  }

  async alterUser(request: AlterUserRequest, signal: AbortSignal): Promise<AlterUserResponse> {
    const { name, removeMechanisms } = request;
    const credentials = await this.#credentialsOf(request, removeMechanisms);
    const user = { name, id: newUserId(this.#options.platform.random), credentials };
    const essential = this.#access.users.has(name);
    return this.#change(() => decideUserAlteration(this.#access, user, request), { essential, signal });
  }

  async deleteUser(request: DeleteUserRequest, signal: AbortSignal): Promise<DeleteUserResponse> {
    // Otherwise "*" and "" would find the ACLs and quotas that are for everyone.
    if (!this.#access.users.has(request.name)) checkUserName(request.name, this.#serviceName);
    return this.#change(() => decideUserDeletion(this.#access, request), { essential: true, signal });
  }

  listUsers({ names }: ListUsersRequest): ListUsersResponse {
    const { users } = this.#access;
    const found = [...new Set(names.length > 0 ? names : users.keys())].flatMap(
      (name) => users.get(name) ?? [],
    );
    return { users: found.map(summaryOf).sort(byName) };
  }

  async createAcls({ acls }: CreateAclsRequest, signal: AbortSignal): Promise<CreateAclsResponse> {
    checkItemCount(acls, 'ACLs');
    for (const acl of acls) checkAcl(acl, this.#serviceName);
    const essential = acls.every(({ denies }) => denies);
    return {
      created: await this.#change(() => decideAclCreation(this.#access, acls), { essential, signal }),
    };
  }

  async deleteAcls({ filters }: DeleteAclsRequest, signal: AbortSignal): Promise<DeleteAclsResponse> {
    checkItemCount(filters, 'filters');
    return this.#change(() => decideAclDeletion(this.#access, filters), { essential: true, signal });
  }

  listAcls({ filter }: ListAclsRequest): ListAclsResponse {
    return { acls: matching([...this.#access.acls], filter) };
  }

  async alterQuotas(request: AlterQuotasRequest, signal: AbortSignal): Promise<AlterQuotasResponse> {
    checkItemCount(request.changes, 'changes');
    for (const change of request.changes) checkQuotaChange(change, this.#serviceName);
    return {
      quotas: await this.#change(() => decideQuotas(this.#access, request), { essential: true, signal }),
    };
  }

  listQuotas(): ListQuotasResponse {
    return { quotas: quotasInOrder(this.#access) };
  }

  /** It waits even if nothing changes: the request may be the repeat of one that brokers have yet to apply. */
  async #change<T>(decide: () => Decision<T>, options: SubmitOptions & { signal: AbortSignal }): Promise<T> {
    const result = await this.#writer.submit(() => this.#withDecoySecret(decide()), options);
    await this.#brokers.awaitApplied(options.signal);
    return result;
  }

  /** Until a cluster has a user, there is no name for a decoy to hide. */
  #withDecoySecret<T>(decision: Decision<T>): Decision<T> {
    const { change } = decision;
    if (!change?.access?.users.length || this.#access.decoySecret !== undefined) return decision;
    const decoySecret = randomId(this.#options.platform.random);
    return { ...decision, change: { ...change, access: { ...change.access, decoySecret } } };
  }

  async #credentialsOf(
    { name, password, credentials }: CreateUserRequest | AlterUserRequest,
    removed: readonly ScramMechanism[],
  ): Promise<ScramCredential[]> {
    checkUserName(name, this.#serviceName);
    checkCredentials(credentials, removed);
    if (password === undefined) return credentials;
    if (credentials.length + removed.length > 0)
      throw invalid(
        'password',
        'A password sets every mechanism, so give no credentials or mechanisms with it.',
      );
    return this.#derive(password);
  }

  #derive(password: string): Promise<ScramCredential[]> {
    const { random } = this.#options.platform;
    return Promise.all(
      Object.values(SCRAM_MECHANISMS).map((mechanism) => deriveCredential(password, mechanism, { random })),
    );
  }
}
