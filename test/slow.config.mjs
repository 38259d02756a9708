import { defineConfig } from 'vitest/config';
import usual, { SLOW_TESTS } from '../vitest.config.mjs';

export default defineConfig({ ...usual, test: { ...usual.test, include: SLOW_TESTS, exclude: [] } });
