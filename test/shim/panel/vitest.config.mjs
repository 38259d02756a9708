import { defineConfig } from 'vitest/config';
import usual, { PANEL_TESTS } from '../../../vitest.config.mjs';

export default defineConfig({ ...usual, test: { ...usual.test, include: PANEL_TESTS, exclude: [] } });
