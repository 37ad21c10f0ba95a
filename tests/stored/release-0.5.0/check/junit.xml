<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="textattack-probe" time="0.7" tests="2" failures="1" errors="0" skipped="1">
    <testcase classname="threshold" name="typos:1">
      <failure message="typos:1 is 33.3%, and --fail-under is 90.0%. It does not cover noise (58.3%), which --fail-under all=0.9 would.">typos:1 is 33.3%, and --fail-under is 90.0%. It does not cover noise (58.3%), which --fail-under all=0.9 would.</failure>
    </testcase>
    <testcase classname="score" name="noise">
      <skipped message="No gate is set. Accuracy: 58.3% (16–91)" />
    </testcase>
  </testsuite>
</testsuites>
