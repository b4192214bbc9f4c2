import {
  type Control,
  ControlServiceDefinition,
  FollowMetadataResponse,
  type MessageCodec,
  type MetadataUpdate,
} from '@tailrace/rpc';
import { bindService, type ServiceBinding } from '@tailrace/rpc/grpc';

const encodedUpdates = new WeakMap<MetadataUpdate, Uint8Array>();

/** Every broker is sent the same updates, and encoding a large one for each in turn would outlast the lease. */
export const SHARED_UPDATES: MessageCodec<FollowMetadataResponse> = {
  encode(response) {
    const update = response.update as MetadataUpdate;
    const bytes = encodedUpdates.get(update) ?? FollowMetadataResponse.encode(response).finish();
    encodedUpdates.set(update, bytes);
    return { finish: () => bytes };
  },
  decode: (bytes) => FollowMetadataResponse.decode(bytes),
};

export function bindControl(control: Control): ServiceBinding {
  const { fullName, methods } = ControlServiceDefinition;
  const followMetadata = { ...methods.followMetadata, responseType: SHARED_UPDATES };
  return bindService({ fullName, methods: { ...methods, followMetadata } }, control);
}
