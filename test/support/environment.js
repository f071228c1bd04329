import { TestEnvironment } from 'jest-environment-node';

const OUTER_REALM = {
  ArrayBuffer,
  BigInt64Array,
  Error,
  Float32Array,
  Float64Array,
  Int8Array,
  Int32Array,
  Uint8Array,
  Uint16Array,
  Uint32Array,
};

/** Native modules check values against the outer realm's constructors, so tests have to use those. */
export default class OuterRealmEnvironment extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    Object.assign(this.global, OUTER_REALM);
  }
}
