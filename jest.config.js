export default {
  roots: ['<rootDir>/tests'],
  testEnvironment: '<rootDir>/tests/support/environment.js',
  testSequencer: '<rootDir>/tests/support/sequencer.js',
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  // Much of a suite's time goes in waiting for services, so three fit even on two cores.
  maxWorkers: 3,
  testTimeout: 120_000,
};
