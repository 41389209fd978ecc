function f({model:t,el:d}){let n=Object.assign(document.createElement("iframe"),{title:"AutoDV map",srcdoc:t.get("_html")});n.style.cssText="box-sizing: border-box; width: 100%; height: 720px; border:\
 1px solid #dde1e7";let s=()=>n.contentWindow?.autodv,i=!1,a=e=>{i||(i=!0,e(),i=!1)},c=(e,o)=>{t.set(e,o),t.save_changes()},r=()=>{let{buffer:e,byteOffset:o,byteLength:g}=t.get("selection");a(()=>s()?.
select(new Int32Array(e.slice(o,o+g))))},l=e=>a(()=>c("selection",new DataView(new Int32Array(e).buffer)));return n.addEventListener("load",()=>{r(),a(()=>s()?.onSelection(l)),s()?.onEdits(e=>c("edits",
structuredClone(e)))}),t.on("change:selection",r),d.append(n),()=>t.off("change:selection",r)}var u={render:f};export{u as default};
