#!/usr/bin/env bats
# polyview: what its pictures hold, and its page in a browser.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_nest "$WAVE"
  echo 'S1[i, j] -> [time i + j, space j]' >k.sched
}

# occurrences TEXT FILE
occurrences() {
  grep -oF -- "$1" "$2" | wc -l
}

# in_browser FILE [SCRIPT]: the document once Chromium has loaded it and run the script after it.
in_browser() {
  local page=$PWD/shown.${1##*.} flags=()
  cp "$1" "$page"
  [[ -z ${2-} ]] || echo "<script>$2</script>" >>"$page"
  ((EUID != 0)) || flags=(--no-sandbox)
  HOME=$PWD timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$PWD/profile" "${flags[@]}" \
    --window-size=1200,900 --virtual-time-budget=5000 --dump-dom "file://$page" 2>browser.log
}

@test "each instance and each dependence is drawn, before and after the mapping" {
  polyview --set n=5 k.scop k.sched -o k.svg
  (($(occurrences 'class="dot"' k.svg) == 2 * 16 && $(occurrences 'class="arrow"' k.svg) == 2 * 24))
  grep -q 'With n = 5: 16 instances in 7 steps' k.svg
  grep -qF 'S1[i = 2, j = 3], step 4' k.svg
  grep -q '>i + j<.*' k.svg
  grep -q '>parallel j<' k.svg
  polyview --set n=5 k.scop -o k.svg
  (($(occurrences 'class="dot"' k.svg) == 16))
  grep -q '16 instances in 16 steps' k.svg
}

@test "small tiles are drawn as they are, and large ones smaller" {
  schedule k.scop | tile --sizes 2,3 --always | polyview --set n=6 -o k.svg
  (($(occurrences 'class="tile"' k.svg) == 2 * 3 * 2 + 1))
  run ! grep -q 'drawn smaller' k.svg
  schedule k.scop | tile --sizes 64,64 --always | polyview --format svg >k.svg
  grep -q 'Tile sizes are drawn smaller: 64 as 4' k.svg
  (($(occurrences 'class="tile"' k.svg) == 2 * 4 * 4 + 1))
}

@test "tiles that are sized at run time are drawn at one size, and a pipeline overlaps its rows" {
  printf '%s\n' 'region 1' ' tile-size b 64' ' loop ii pipelined size b { S1[i, j] -> [i - 1] }' \
    '  loop jj size 2*b { S1[i, j] -> [j - 1] }' '   loop i { S1[i, j] -> [i - ii] }' >k.tile
  polyview --strict --set n=9 k.scop k.tile -o k.svg
  grep -q 'Tiles are sized at run time; here b = 2' k.svg
  (($(occurrences 'class="tile"' k.svg) == 4 * 2 + 1))
  grep -q "64 instances in $(((4 + 2 - 1) * 8)) steps" k.svg
}

@test "an illegal mapping is drawn with the dependences that it breaks" {
  echo 'S1[i, j] -> [-i, j]' >k.sched
  polyview --set n=4 k.scop k.sched -o k.svg 2>messages
  grep -q 'warning: this order is not legal: .* would reverse the flow dependence on a' messages
  (($(occurrences 'class="arrow broken"' k.svg) == 2 * 6))
  assert_refused 'would reverse' polyview --strict k.scop k.sched
}

@test "pieces are statements of their own, by their conditions" {
  write_nest "$MIRROR"
  printf '%s\n' 'S1[i] -> [0, i] if i <= n' 'S1[i] -> [1, i] if { i * i % 7 < 3 }' 'S1[i] -> [2, i]' >k.sched
  polyview --set n=3 k.scop k.sched -o k.svg
  [[ $(grep -o 'S1_.\[i = .' k.svg | sort -u | tr -dc '0-9\n' | numbers) == '110 111 112 113 124 126 135' ]]
  grep -q '>order<' k.svg
  polyview --set n=3 --statement S1_3 k.scop k.sched -o k.svg
  grep -q ': 1 instance in' k.svg
}

@test "owners are the ranks of the section comm, and values that cross are marked" {
  commgen --always k.scop k.sched | sed -E 's/^(  stage 1) (block|cyclic [0-9]+)/\1 block/' | polyview --set n=5 --ranks 2 -o k.svg
  [[ $(grep -o 'S1\[i = 1, j = .\], step ., rank .' k.svg | sort -u | tr -dc '0-9\n' | numbers) == '11110 11220 11331 11441' ]]
  (($(occurrences 'class="arrow sent"' k.svg) == 2 * 4))
  grep -q '>rank 1<' k.svg
}

@test "three loops are planes, and deeper or longer ones are cut" {
  write_nest 'for (int t = 0; t < n; t++) for (int i = 0; i < 40; i++) for (int j = 0; j <= t; j++)
    for (int k = 3; k < n + 3; k++) a[i][j] += 3 * a[i][j] + x[k];'
  polyview k.scop -o k.svg
  (($(occurrences 'class="plane"' k.svg) == 6 && $(occurrences 'class="dot"' k.svg) == 6 * 21))
  grep -q 'Loop i is cut to its first 6 values' k.svg
  grep -q 'Loop k is cut to its first value' k.svg
}

@test "the page works in a browser: slider, colours, arrows and pointer" {
  command -v chromium || skip 'needs Chromium'
  polyview --set n=5 k.scop k.sched -o k.html
  run ! grep -E '(src|href)=|url\(|@import' k.html
  run -0 in_browser k.html '
    const all = selector => document.querySelectorAll(selector);
    const visible = selector => [...all(selector)].filter(e => e.getBoundingClientRect().width + e.getBoundingClientRect().height > 0).length;
    const set = (selector, value) => {
      all(selector)[0].value = value;
      all(selector)[0].dispatchEvent(new Event("input", {bubbles: true}));
    };
    const seen = [visible("figure .dot"), visible("figure .arrow")];
    set("input", 3);
    seen.push(all(".now").length, all(".later").length, visible("figure .arrow"), all("output")[0].value);
    set("[name=colour]", 3);
    seen.push(new Set([...all(".dot")].map(dot => getComputedStyle(dot).fill)).size);
    set("[name=arrows]", "none");
    seen.push(visible("figure .arrow"));
    all(".dot")[5].dispatchEvent(new Event("mouseover", {bubbles: true}));
    seen.push(all(".pointed").length, visible("figure .arrow"));
    const [source, target] = [...all("pre")].map(e => e.getBoundingClientRect());
    seen.push(source.top === target.top && source.right < target.left, all(".target")[0].textContent.includes("omp parallel"));
    all("button")[0].click();
    setTimeout(() => document.title = [...seen, all("input")[0].value].join("|"), 600);'
  assert_contains "$(grep -o '<title>[^<]*</title><style>' <<<"$output")" '<title>32|48|6|20|8|step 3 of 7: 3 at once|7|0|2|8|true|true|5</title>'
}

@test "the user's text stays text, in a page and in a picture" {
  command -v chromium || skip 'needs Chromium'
  name='<b>&"x.c'
  sed $'s|^for (int i = 1|for /* </pre><script>document.title=1</script> ]]> \xff\x01 \xc3\xb6 */ (int i = 1|' k.c >"$name"
  polyextract "$name" >k.scop
  polyview k.scop -o k.html
  run -0 in_browser k.html
  assert_contains "$output" '<title>&lt;b&gt;&amp;"x.c</title>'
  assert_contains "$output" '&lt;script&gt;document.title=1&lt;/script&gt; ]]&gt; �� ö'
  polyview --target k.scop -o k.svg
  run -0 in_browser k.svg
  [[ $output == *'<circle'* && $output != *parsererror* ]]
}

@test "every case is drawn, and alike each time" {
  for source in "$ROOT"/tests/cases/*; do
    polyextract "$source" 2>/dev/null | schedule | trafo | tile --always >whole
    polyview --strict whole -o k.html
    grep -q '^region' whole || continue
    grep -qE '<circle class="dot|outside loops|: 0 instances' k.html || fail "nothing is drawn of $source"
  done
  polyview whole | cmp - k.html
}

@test "wrong options say what would be right" {
  assert_exits 2 "no parameter 'm'; it may be 'n'" polyview --set m=3 k.scop
  assert_exits 2 'takes NAME=NUMBER' polyview --set n k.scop
  assert_exits 2 '--region takes a number from 1 to 1' polyview --region 2 k.scop
  assert_exits 2 "no statement 'S2'" polyview --statement S2 k.scop
  assert_exits 2 "--colour takes 'statement'," polyview --colour red k.scop
  assert_exits 2 'would overwrite an input' polyview k.scop -o k.c
  assert_refused 'expected a stream' polyview k.c
}

@test "edited decisions are drawn or refused, without a crash" {
  write_nest "$PRODUCT $WAVE"
  schedule --emit sched k.scop >k.sched
  tile --always --ratio 1:2 --emit tile k.scop k.sched >k.tile
  for file in k.sched k.tile; do
    awk -f "$ROOT/tests/mutate.awk" -v seed=2718 -v suffix="${file#k.}" -v files=$((40 * ${POLYLOOM_TEST_EFFORT:-1})) \
      -v lines='S[0-9]' "$file"
  done
  drawn=0
  for mutant in [0-9]*.{sched,tile}; do
    run timeout 60 polyview k.scop "$mutant" -o k.svg
    [[ $status -le 1 && $output != *'internal fault'* ]] || fail "$mutant: status $status: $output" "$(<"$mutant")"
    drawn=$((drawn + (status == 0)))
  done
  ((drawn >= 5))
}
