import { InputError, type Location } from '../errors.js';

/** A problem with a place. Anything else that was thrown is thrown on. */
export function locate(error: unknown, location: Location): InputError {
  if (!(error instanceof InputError)) throw error;
  return error.location ? error : new InputError(error.problem, location);
}

/** Runs some reading, and gives its problems a place. */
export function located<Result>(location: Location, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw locate(error, location);
  }
}
