/** `npm run test:long` and `npm run chaos` add the tests that `npm test` has no time for. */
export const IS_LONG = process.env.LONG_TESTS === 'true';

export const longTest = IS_LONG ? test : test.skip;
export const longDescribe = IS_LONG ? describe : describe.skip;
