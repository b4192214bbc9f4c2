import type { Handlers } from '../handler.js';
import { createAcls, deleteAcls, describeAcls } from './acls.js';
import { alterClientQuotas, describeClientQuotas } from './quotas.js';
import { alterUserScramCredentials, describeUserScramCredentials } from './scram-credentials.js';

/** The controller decides who may use these, and logs the changes. */
export const ACCESS_HANDLERS: Handlers = {
  DescribeAcls: describeAcls,
  CreateAcls: createAcls,
  DeleteAcls: deleteAcls,
  DescribeClientQuotas: describeClientQuotas,
  AlterClientQuotas: alterClientQuotas,
  DescribeUserScramCredentials: describeUserScramCredentials,
  AlterUserScramCredentials: alterUserScramCredentials,
};
