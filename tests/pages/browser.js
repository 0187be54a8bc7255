// Runs the program as a user would, and opens what it writes in Chromium.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const PROGRAM = resolve(process.env.AMPFLOW ?? "build/ampflow");

export class Workspace {
  /** @param {import("playwright-core").Browser} browser */
  constructor(browser) {
    this.browser = browser;
    this.folder = mkdtempSync(join(tmpdir(), "ampflow-pages-"));
  }

  static async start() {
    const executablePath =
      process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
    return new Workspace(
      await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] }),
    );
  }

  async end() {
    await this.browser.close();
    rmSync(this.folder, { recursive: true });
  }

  /**
   * @param {string} name
   * @param {string[]} lines
   */
  write(name, lines) {
    writeFileSync(join(this.folder, name), lines.join("\n"));
  }

  /** @param {string} words its arguments, with no blank inside any */
  ampflow(words) {
    execFileSync(PROGRAM, words.split(" "), { cwd: this.folder });
  }

  /**
   * `trouble` collects the page's errors and warnings, and whatever it asks for besides itself.
   * @param {string} name
   */
  async open(name, width = 1280) {
    const url = pathToFileURL(resolve(this.folder, name)).href;
    const page = await this.browser.newPage({ viewport: { width, height: 900 }, offline: true });
    /** @type {string[]} */
    const trouble = [];
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.stack ?? error.message));
    page.on("request", (request) => request.url() === url || trouble.push(request.url()));
    await page.goto(url);
    return { page, trouble };
  }
}
