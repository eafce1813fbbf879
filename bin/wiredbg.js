#!/usr/bin/env node
import "../dist/wiredbg.js";
