export const ALPHA = 0.05;
