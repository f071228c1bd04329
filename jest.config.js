// onnxruntime reads this from the real environment, which a test's own process.env does not reach.
process.env.ORT_DISABLE_TELEMETRY = '1';

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  maxWorkers: 2,
  testTimeout: 120_000,
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      'ts-jest',
      {
        useESM: true,
        tsconfig: { module: 'ESNext', moduleResolution: 'Bundler', rootDir: '.', esModuleInterop: true },
      },
    ],
  },
};
