#!/usr/bin/env node
require("../dist/wiredbg.cjs");
