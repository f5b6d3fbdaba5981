/** The projects test the built package, so `npm run build` comes first. */
const project = (name) => ({
  displayName: name,
  roots: [`<rootDir>/tests/${name}`],
  testMatch: ["**/*.test.js"],
  transform: {},
});

export default {
  projects: [
    project("package"),
    { ...project("gpu"), setupFilesAfterEnv: ["<rootDir>/tests/gpu/support/teardown.js"] },
    project("webgpu"),
    project("playground"),
    project("toolchain"),
  ],
  maxWorkers: "100%",
  testTimeout: 120_000,
};
