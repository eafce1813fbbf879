import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { sequentialTest } from "../support/sandbox.ts";

/** `open` writes a report and loads it. A test fails if its page logs, throws, asks or requests anything. */
export const test = sequentialTest.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await launchChromium();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  open: async ({ box, browser }, use) => {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
    const incidents = [];
    await use(async (inputs, hash = "") => {
      const files = [inputs].flat().map((content, index) => box.write(`input-${index}`, content));
      expect((await box.run(["report", ...files, "-o", "page.html"])).code).toBe(0);
      const url = pathToFileURL(box.path("page.html")).href;
      const page = await context.newPage();
      page.on(
        "request",
        (request) => [url, "data:"].some((own) => request.url().startsWith(own)) || incidents.push(request.url()),
      );
      page.on("console", (message) => incidents.push(message.text()));
      page.on("pageerror", (error) => incidents.push(error.stack));
      page.on("dialog", (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
      await page.goto(url + hash);
      return page;
    });
    await context.close();
    expect(incidents).toEqual([]);
  },
});

export const textOf = (page, selector) =>
  expect.poll(() =>
    page
      .locator(selector)
      .allInnerTexts()
      .then((texts) => texts.join("\n")),
  );
export const shownLines = (page) =>
  expect.poll(() =>
    page
      .locator(".window .line")
      .allTextContents()
      .then((lines) => lines.map(Number)),
  );
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
