// What a test takes from its environment.

import { createHmac } from "node:crypto";

/** @param {string} name */
export function required(name) {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

/** The current one-time code of a key in base32 or an otpauth:// URI. @param {string} secret */
export function totp(secret) {
  const given = new URLSearchParams(secret.startsWith("otpauth:") ? new URL(secret).search : { secret });
  const digits = Number(given.get("digits") ?? 6);
  const letters = (given.get("secret") ?? "").toUpperCase().match(/[A-Z2-7]/g) ?? [];
  const bits = letters.map((letter) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0"),
  );
  const key = Buffer.from((bits.join("").match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const period = Buffer.alloc(8);
  period.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 1000 / Number(given.get("period") ?? 30))));
  const hash = createHmac(given.get("algorithm") ?? "sha1", key)
    .update(period)
    .digest();
  const code = hash.readUInt32BE(hash[hash.length - 1] & 15) & 0x7fffffff;
  return String(code % 10 ** digits).padStart(digits, "0");
}
