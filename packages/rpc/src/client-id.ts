export const MAX_CLIENT_ID_BYTES = 255;
