import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Workspace } from "./browser.js";
/** @import {Locator, Page} from "playwright-core" */

const work = await Workspace.start();
after(() => work.end());

const HEADER = "request,at_s,workload,user,kind,amp,each_s,cpu";
/**
 * @param {number} count
 * @param {(index: number) => string} row
 */
const times = (count, row) => Array.from({ length: count }, (_, index) => row(index));

/** @param {Page} page */
const pictures = (page) =>
  page
    .locator("canvas")
    .evaluateAll((all) => all.map((one) => /** @type {HTMLCanvasElement} */ (one).toDataURL()));

/**
 * Where the heat map says that AWTs ran out, as shares of its width and height.
 * @param {Page} page
 */
const redExtent = (page) =>
  page.locator(".heat canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const whole = canvas.getBoundingClientRect();
    const plot = canvas.parentElement?.querySelector(".u-over")?.getBoundingClientRect() ?? whole;
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy?.drawImage(canvas, 0, 0);
    const image = copy?.getImageData(plot.x - whole.x, plot.y - whole.y, plot.width, plot.height);
    const [xs, ys] = [new Set(), new Set()];
    for (let at = 0; image && at < image.width * image.height; ++at) {
      if (image.data[4 * at] - image.data[4 * at + 2] < 100) continue;
      xs.add((at % image.width) / image.width);
      ys.add(Math.floor(at / image.width) / image.height);
    }
    return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
  });

/**
 * @param {Locator} plot
 * @param {number} from a share of its width
 * @param {number} to
 */
async function drag(plot, from, to) {
  await plot.scrollIntoViewIfNeeded();
  const box = await plot.boundingBox();
  assert.ok(box);
  const { mouse } = plot.page();
  await mouse.move(box.x + from * box.width, box.y + box.height / 2);
  await mouse.down();
  await mouse.move(box.x + to * box.width, box.y + box.height / 2, { steps: 4 });
  await mouse.up();
}

/**
 * @param {number} value
 * @param {number} expected
 */
const near = (value, expected) =>
  assert.ok(Math.abs(value - expected) < 0.02, `${value} is not near ${expected}`);

test("a report of two minutes shows the saturated seconds, and its charts zoom together", async () => {
  // AMP 72 of 96 is out of AWTs from 30 s to 60 s, and the last request ends at 120 s.
  work.write("short.csv", [
    HEADER,
    "a,0,etl,ANNA,all,,120,0.1",
    ...times(55, (n) => `q${n},30,web,BEN,single,72,30,0`),
  ]);
  work.ampflow("replay short.csv --out short");
  const { page, trouble } = await work.open("short/report.html");
  assert.equal(await page.locator("h1").textContent(), "AWTs ran out for 30.00 s, because of skew");
  const red = await redExtent(page);
  near(red.left, 0.25);
  near(red.right, 0.5);
  near(red.top, 0.75);
  near(red.bottom, 0.76);

  const whole = await pictures(page);
  assert.equal(whole.length, 5);
  await drag(page.locator(".u-over").first(), 0.125, 0.625);
  assert.match(
    (await page.locator("output").textContent()) ?? "",
    /00:00:1[45]\.\d+ to 2000-01-01 00:01:1[45]/,
  );
  (await pictures(page)).forEach((picture, at) =>
    assert.ok(picture !== whole[at], `chart ${at} did not zoom`),
  );
  near((await redExtent(page)).right, 0.75);

  await page.getByRole("button", { name: "Show all" }).click();
  near((await redExtent(page)).right, 0.5);
  await page.getByRole("button", { name: "Zoom" }).click();
  near((await redExtent(page)).right, 2 / 3);
  assert.deepEqual(trouble, []);
});

test("one saturated second on one AMP of 16,200 shows in a month, even on a phone", async () => {
  const burst = times(55, (n) => `q${n},1296000,web,BEN,single,8100,1,0`);
  work.write("month.csv", [
    HEADER,
    ...times(31, (day) => `d${day},${day * 86400},etl,ANNA,all,,60,0.1`),
    ...burst,
  ]);
  work.ampflow("replay month.csv --set system.nodes=675 --set replay.interval_s=86400 --out month");
  assert.ok(statSync(join(work.folder, "month/report.html")).size < 1e6);
  const { page, trouble } = await work.open("month/report.html", 360);
  const red = await redExtent(page);
  near(red.left, 0.5);
  near(red.top, 0.5);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.deepEqual(trouble, []);
});

test("stray dates do not squeeze the busy minutes out of the charts", async () => {
  // A second of 1970, two minutes of 2026 whose second quarter is out of AWTs, and a second of 2069.
  work.write("stray.csv", [
    `${HEADER},origin_date`,
    "early,0,etl,ANNA,all,,1,0.1,1970-01-01",
    "a,1773648000,etl,ANNA,all,,120,0.1",
    ...times(55, (n) => `q${n},1773648030,web,BEN,single,72,30,0`),
    "late,3153599940,etl,ANNA,all,,1,0.1",
  ]);
  work.ampflow("replay stray.csv --out stray");
  const { page, trouble } = await work.open("stray/report.html");
  const red = await redExtent(page);
  near(red.left, 31 / 122);
  near(red.right, 61 / 122);
  await drag(page.locator(".u-over").first(), 16 / 122, 76 / 122);
  assert.match(
    (await page.locator("output").textContent()) ?? "",
    /2026-03-16 08:00:1[45]\.\d+ to 2026-03-16 08:01:1[45]/,
  );
  await page.getByRole("button", { name: "Zoom" }).click();
  near((await redExtent(page)).right, 2 / 3);
  assert.deepEqual(trouble, []);
});

test("names stay text", async () => {
  const names = ["</script><b id=x>", "<!--<script>", "<img src=//example.invalid/a onerror=alert(1)>"];
  work.write("names.csv", [
    HEADER,
    ...times(90, (n) => `${names[n % 3]}${n},0,${names[n % 3]},${names[n % 3]},all,,5,0`),
  ]);
  work.ampflow("replay names.csv --out names");
  const { page, trouble } = await work.open("names/report.html");
  for (const name of names) assert.ok((await page.getByText(name, { exact: true }).count()) >= 2, name);
  assert.equal(await page.locator("#x, img").count(), 0);
  assert.deepEqual(trouble, []);
});

test("a calm replay and one with no work are drawn too", async () => {
  for (const row of ["a,5,etl,ANNA,all,,0.004,0.1", "a,0,etl,ANNA,fastexport_send,,0,0"]) {
    work.write("calm.csv", [HEADER, row]);
    work.ampflow("replay calm.csv --goal response_s.max<=1 --out calm");
    const { page, trouble } = await work.open("calm/report.html");
    assert.equal(await page.locator("h1").textContent(), "AWTs never ran out");
    assert.match(await page.locator("main").innerText(), /Goals: met/);
    assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|Infinity/);
    assert.deepEqual(trouble, []);
  }
});

test("a sweep and a sizing have chart pages", async () => {
  work.write("burst.csv", [HEADER, ...times(100, (n) => `q${n},0,etl,ANNA,all,,10,0`)]);
  work.ampflow("sweep burst.csv --vary awt.total=80,100,140 --vary system.nodes=1,2 --out sweep");
  const sweep = await work.open("sweep/sweep.html");
  assert.equal(await sweep.page.locator("h1").textContent(), "2 of 6 runs never ran out of AWTs");
  assert.equal(await sweep.page.locator(".scrolls tbody tr").count(), 6);
  assert.equal(await sweep.page.locator("canvas").count(), 4);

  work.ampflow("size burst.csv --vary awt.total=80..200 --goal response_s.max<=11 --out size");
  const size = await work.open("size/size.html", 360);
  assert.equal(await size.page.locator("h1").textContent(), "awt.total = 130 meets the goals");
  assert.equal(await size.page.locator(".chosen td").first().textContent(), "130");
  assert.deepEqual([...sweep.trouble, ...size.trouble], []);
});
