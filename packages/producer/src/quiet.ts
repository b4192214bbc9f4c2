/** For a failure that something else reports, so that the caller need not handle it. */
export function quiet<T>(promise: Promise<T>): Promise<T> {
  promise.catch(ignore);
  return promise;
}

export function ignore(): void {}
